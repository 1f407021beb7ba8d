"""The reasoner's side of the bridge. It runs in the child, on HermiT's OWLAPI 3 or on ELK's OWLAPI 5.

Entities are known here by the aliases of ``ingest.logic``, and mappings by their numbers.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import jpype

from ontolace.core.iri import OWL

Axiom = Any
Item = TypeVar("Item")

_API = "org.semanticweb.owlapi."
_KINDS = {"class": "Class", "object_property": "ObjectProperty", "data_property": "DataProperty"}
_RENDERERS = {
    "hermit": "uk.ac.manchester.cs.owl.owlapi.mansyntaxrenderer.",
    "elk": _API + "manchestersyntax.renderer.",
}


class _Refusal(Exception):
    """The axioms are outside OWL 2 DL, or hold a literal that does not fit its datatype."""


def load_ontology(file: str) -> Any:
    manager = jpype.JClass(_API + "apibinding.OWLManager").createOWLOntologyManager()
    return manager.loadOntologyFromOntologyDocument(jpype.JClass("java.io.File")(file))


def quick_xplain(items: Sequence[Item], fails: Callable[[list[Item]], bool]) -> list[Item]:
    """A minimal subset that still fails, by Junker's halving. All of ``items`` together must fail."""

    def search(kept: list[Item], grown: bool, rest: list[Item]) -> list[Item]:
        if grown and fails(kept):
            return []
        if len(rest) <= 1:
            return rest
        left, right = rest[: len(rest) // 2], rest[len(rest) // 2 :]
        from_right = search(kept + left, True, right)
        return search(kept + from_right, bool(from_right), left) + from_right

    return search([], True, list(items))


class Owl:
    """Where a method takes ``iri``, owl:Thing stands for an inconsistency and None for a refusal."""

    def load(self, reasoner: str, files: list[str], mappings: list[tuple[int, str, str, str, str]]) -> None:
        self._kind = reasoner
        self._manager = jpype.JClass(_API + "apibinding.OWLManager").createOWLOntologyManager()
        self._factory = self._manager.getOWLDataFactory()
        self._base = jpype.JClass("java.util.HashSet")()
        for file in files:
            self._base.addAll(load_ontology(file).getLogicalAxioms())
        self._mappings = {number: self._axiom(*mapping) for number, *mapping in mappings}

    def unsatisfiable(self, on: list[int]) -> dict[str, Any]:
        """Find the unsatisfiable classes of the two ontologies, joined by the mappings ``on``."""
        try:
            with self._reasoner(self._base, self._chosen(on)) as (reasoner, ontology):
                if not reasoner.isConsistent():
                    return {"consistent": False, "classes": [], "complete": True}
                if self._kind == "elk":
                    result = reasoner.computeUnsatisfiableClasses()
                    complete = not result.getIncompletenessMonitor().isIncompletenessDetected()
                    found = reasoner.getUnsatisfiableClasses().getEntities()
                else:
                    # Asking class by class spares HermiT the hierarchy, which is most of its work.
                    complete = True
                    found = [c for c in ontology.getClassesInSignature() if not reasoner.isSatisfiable(c)]
                iris = sorted(str(c.getIRI().toString()) for c in found if not c.isOWLNothing())
                return {"consistent": True, "classes": iris, "complete": complete}
        except _Refusal as refusal:
            return {"refused": str(refusal)}

    def conflicts(self, iris: list[str | None], fixed: list[int], on: list[int]) -> list[Any]:
        """(class, minimal set of ``on``) until the classes are fine. ``on`` is ordered, strongest first."""
        found, on = [], list(on)
        with self._ontology(self._base, self._chosen(fixed + on)) as ontology:
            extractor = self._extractor(ontology)
            modules = {iri: self._module(extractor, iri) for iri in iris}
        # A small module tends to belong to the class that is the root of the trouble.
        for iri, module in sorted(modules.items(), key=lambda item: item[1].size()):
            relevant = [number for number in on if module.contains(self._mappings[number])]
            module.retainAll(self._base)

            def fails(numbers: list[int], iri: str | None = iri, module: Any = module) -> bool:
                return self._fails(iri, module, self._chosen(fixed + numbers))

            while fails(relevant) and (members := quick_xplain(relevant, fails)):
                found.append((iri, members))
                weakest = max(members, key=on.index)
                on.remove(weakest)
                relevant.remove(weakest)
        return found

    def justify(self, iri: str | None, members: list[int], fixed: list[int]) -> dict[str, Any]:
        """A minimal set of axioms and of ``fixed`` mappings with which ``members`` make a class fail."""
        chosen, numbers = self._chosen(members), {self._mappings[number]: number for number in fixed}
        with self._ontology(self._base, chosen, list(numbers)) as ontology:
            module = self._module(self._extractor(ontology), iri)
        axioms = quick_xplain(sorted(module, key=str), lambda some: self._fails(iri, some, chosen))
        renderer = jpype.JClass(_RENDERERS[self._kind] + "ManchesterOWLSyntaxOWLObjectRendererImpl")()
        return {
            "axioms": [" ".join(renderer.render(axiom).split()) for axiom in axioms if axiom not in numbers],
            "fixed": [numbers[axiom] for axiom in axioms if axiom in numbers],
        }

    def _chosen(self, numbers: list[int]) -> list[Axiom]:
        return [self._mappings[number] for number in numbers]

    def _entity(self, kind: str, iri: str) -> Any:
        return getattr(self._factory, f"getOWL{_KINDS[kind]}")(jpype.JClass(_API + "model.IRI").create(iri))

    def _axiom(self, kind: str, subject: str, other: str, relation: str) -> Axiom:
        ends = [self._entity(kind, iri) for iri in (subject, other)]
        if relation == "=":
            plural = "Classes" if kind == "class" else _KINDS[kind].replace("Property", "Properties")
            return getattr(self._factory, f"getOWLEquivalent{plural}Axiom")(*ends)
        return getattr(self._factory, f"getOWLSub{_KINDS[kind]}OfAxiom")(
            *ends[:: 1 if relation == "<" else -1]
        )

    def _fails(self, iri: str | None, *axioms: Any) -> bool:
        try:
            with self._reasoner(*axioms) as (reasoner, _):
                consistent = reasoner.isConsistent()
                return iri is not None and not (
                    consistent and reasoner.isSatisfiable(self._entity("class", iri))
                )
        except _Refusal:
            return iri is None

    def _extractor(self, ontology: Any) -> tuple[Any, Any]:
        package = jpype.JPackage("uk").ac.manchester.cs.owlapi.modularity
        return package.SyntacticLocalityModuleExtractor(
            self._manager, ontology, package.ModuleType.BOT
        ), ontology

    def _module(self, extractor: tuple[Any, Any], iri: str | None) -> Any:
        """The axioms that can bear on a class."""
        new_set = jpype.JClass("java.util.HashSet")
        module = new_set(extractor[1].getLogicalAxioms())
        if iri not in (None, OWL + "Thing"):
            module.retainAll(extractor[0].extract(new_set([self._entity("class", iri)])))
        return module

    @contextmanager
    def _ontology(self, *collections: Any) -> Iterator[Any]:
        axioms = jpype.JClass("java.util.HashSet")()
        for collection in collections:
            axioms.addAll(collection)
        ontology = self._manager.createOntology(axioms)
        try:
            yield ontology
        finally:
            self._manager.removeOntology(ontology)

    @contextmanager
    def _reasoner(self, *collections: Any) -> Iterator[tuple[Any, Any]]:
        with self._ontology(*collections) as ontology:
            if self._kind == "elk":
                reasoner = jpype.JClass("org.semanticweb.elk.owlapi.ElkReasonerFactory")().createReasoner(
                    ontology
                )
            else:
                configuration = jpype.JClass("org.semanticweb.HermiT.Configuration")()
                # xsd:date, which is common, is not an OWL 2 datatype.
                configuration.ignoreUnsupportedDatatypes = True
                try:
                    reasoner = jpype.JClass("org.semanticweb.HermiT.Reasoner")(configuration, ontology)
                except jpype.JClass("java.lang.RuntimeException") as error:
                    raise _Refusal(error.getMessage()) from error
            try:
                yield reasoner, ontology
            finally:
                reasoner.dispose()
