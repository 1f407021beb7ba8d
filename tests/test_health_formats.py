"""FHIR and OMOP."""

import csv
import json
import zipfile

import pytest
from fhir.resources.conceptmap import ConceptMap as R5
from fhir.resources.R4B.conceptmap import ConceptMap as R4
from support import A, B, mapping_file

from ontolace import InputError
from ontolace.core.iri import OBO, OMOP
from ontolace.core.parsers.fhir import as_xml
from ontolace.exchange.formats import read_mappings
from ontolace.ingest.reader import read_ontology

URL = "http://example.org/CodeSystem/wards"
WARDS = {
    "resourceType": "CodeSystem",
    "url": URL,
    "version": "2.1",
    "hierarchyMeaning": "is-a",
    "property": [{"code": "up", "uri": "http://hl7.org/fhir/concept-properties#parent"}],
    "concept": [
        {
            "code": "W",
            "display": "Ward",
            "designation": [{"language": "de", "value": "Station"}, {"value": "Unit"}],
            "concept": [{"code": "W 1", "display": "Maternity", "definition": "For births"}],
        },
        {"code": "I", "display": "Intensive care", "property": [{"code": "up", "valueCode": "W"}]},
        {"code": "O", "display": "Old wing", "property": [{"code": "inactive", "valueBoolean": True}]},
    ],
}
CONCEPTS = """concept_id|concept_name|domain_id|vocabulary_id|concept_class_id|standard_concept|concept_code|valid_start_date|valid_end_date|invalid_reason
11|Glucose in urine|Measurement|LOINC|Lab Test|S|1-1|19700101|20991231|
12|"Fasting" glucose in urine, 5" strip|Measurement|LOINC|Lab Test|S|1-2|19700101|20991231|
13|Sodium in blood|Measurement|LOINC|Lab Test|S|1-3|19700101|20991231|
14|Old sodium test|Measurement|LOINC|Lab Test||1-4|19700101|20201231|U
15|Asthma|Condition|SNOMED|Disorder|S|99|19700101|20991231|
"""  # noqa: E501


@pytest.fixture
def athena(tmp_path):
    tables = {
        "CONCEPT": CONCEPTS,
        "CONCEPT_SYNONYM": "concept_id|concept_synonym_name|language_concept_id\n"
        "13|Natrium|4180186\n13|Sodio|4182511\n",
        "CONCEPT_RELATIONSHIP": "concept_id_1|concept_id_2|relationship_id|invalid_reason\n"
        "12|11|Is a|\n11|12|Subsumes|\n14|13|Concept replaced by|\n",
    }
    with zipfile.ZipFile(file := tmp_path / "vocabulary_download.zip", "w") as archive:
        for name, text in tables.items():
            archive.writestr(f"{name}.csv", text.replace("|", "\t"))
    return file


@pytest.mark.parametrize("write", [json.dumps, as_xml])
def test_a_code_system(write, tmp_path):
    (file := tmp_path / "wards").write_text(write(WARDS))
    ontology = read_ontology(file)
    found = {entity.code: entity for entity in ontology.classes}
    assert (ontology.iri, ontology.release) == (URL, "2.1")
    assert found["W 1"].parents == found["I"].parents == (f"{URL}#W",)
    assert [(own.written, own.kind, own.language) for own in found["W"].labels] == [
        ("Ward", "preferred", ""),
        ("Station", "preferred", "de"),
        ("Unit", "synonym", ""),
    ]
    assert [code for code, entity in found.items() if entity.deprecated] == ["O"]
    with pytest.raises(InputError, match="a FHIR CodeSystem, where a ConceptMap"):
        read_mappings(file)


@pytest.mark.parametrize(
    ("ending", "model", "key", "narrower"),
    [
        ("fhir.json", R4, "equivalence", "wider"),
        ("fhir.xml", R4, "equivalence", "wider"),
        ("r5.fhir.json", R5, "relationship", "source-is-narrower-than-target"),
        ("r5.fhir.xml", R5, "relationship", "source-is-narrower-than-target"),
    ],
)
def test_a_concept_map_is_valid_and_keeps_each_direction(ending, model, key, narrower, workspace, tmp_path):
    given = mapping_file(tmp_path, "Oak < Tree", "Plant > Tree", "Elm = Ulmus", "Ash related Fire")
    given.write_text(given.read_text() + f"{OBO}DOID_4\thttp://snomed.info/id/64572001\t=\t\n")
    workspace.convert(given, out := tmp_path / f"out.{ending}")
    valid = (model.model_validate_xml if ending.endswith("xml") else model.model_validate_json)(
        out.read_bytes()
    )
    group, other = valid.group
    assert (group.source, group.target, group.element[0].code) == (A[:-1], B[:-1], "Oak")
    assert getattr(group.element[0].target[0], key) == narrower and group.element[1].target[0].comment
    assert (other.element[0].code, other.target) == ("DOID:4", "http://snomed.info/sct")
    assert [m.claim for m in read_mappings(out).mappings] == [m.claim for m in read_mappings(given).mappings]


def test_a_concept_map_s_denials_and_conditions_are_no_mappings(workspace, tmp_path):
    said = {"W": "subsumes", "I": "disjoint", "O": "specializes"}
    elements = [{"code": code, "target": [{"code": "7", "equivalence": word}]} for code, word in said.items()]
    elements += [
        {"code": "W 1", "target": [{"equivalence": "unmatched"}]},
        {"code": "I", "target": [{"code": "8", "equivalence": "equal", "dependsOn": [{"value": "night"}]}]},
    ]
    group = {"source": f"{URL}|2.1", "target": "urn:oid:1.2.3", "element": elements}
    (file := tmp_path / "map.json").write_text(json.dumps({"resourceType": "ConceptMap", "group": [group]}))
    (tmp_path / "wards.json").write_text(json.dumps(WARDS))
    (tmp_path / "rooms.csv").write_text("code,title\n7,Bedroom\n8,Theatre\n")
    name = workspace.import_mappings(tmp_path / "wards.json", tmp_path / "rooms.csv", file).alignment
    assert ("Ward", "<", "Bedroom") in [
        (m.subject_label, m.relation, m.object_label) for m in workspace.mappings(name)
    ]
    assert {(d.subject_label, d.verdict) for d in workspace.decisions(name)} == {
        ("Intensive care", "reject"),
        ("Maternity", "no_match"),
    }


def test_the_samples_of_hl7_and_ohdsi(benchmarks, workspace):
    folder = benchmarks / "formats"
    assert workspace.ingest(folder / "fhir" / "CodeSystem-maritalstatus.xml").classes == 8
    assert workspace.ingest(folder / "fhir" / "CodeSystem-edqm.xml.gz").classes > 300
    assert len(read_mappings(folder / "fhir" / "ConceptMap-maritalstatus.xml").mappings) == 8
    assert len(read_mappings(folder / "fhir" / "ConceptMap-r5.json").mappings) == 6
    units = workspace.ingest(folder / "omop" / "CONCEPT.csv.gz", domains=["unit"])
    assert units.ontology == "omop-unit" and units.classes > 100


def test_an_athena_download_is_narrowed_while_it_is_read(cli, workspace, athena, tmp_path):
    assert cli("ingest", athena, "--domain", "Measurement", "--json").json["classes"] == 3
    glucose, fasting, sodium = workspace.show("omop-measurement")[1].classes
    assert (fasting.label, fasting.code, fasting.broader) == (
        '"Fasting" glucose in urine, 5" strip',
        "1-2",
        (glucose.iri,),
    )
    assert [own.written for own in sodium.labels] == ["Sodium in blood", "Natrium"]
    zipfile.ZipFile(athena).extractall(tmp_path / "unpacked")
    assert (
        cli("ingest", "unpacked", "--vocabulary", "LOINC", "--all-concepts", "--json").json["obsolete"] == 1
    )
    assert workspace.lookup("OMOP:14", "omop-loinc", effort="fast")[0].matches[0].iri == OMOP + "13"
    assert "but of Measurement, Condition" in cli("ingest", athena, "--domain", "Drug").error


def test_usagi_s_approvals_are_decisions_and_come_back(workspace, athena, tmp_path):
    (file := tmp_path / "labs.csv").write_text(
        "sourceCode,sourceName,sourceFrequency,sourceAutoAssignedConceptIds,ADD_INFO:unit,matchScore,"
        "mappingStatus,equivalence,statusSetBy,statusSetOn,conceptId,conceptName,mappingType,comment\n"
        "007,U-Glucose,9,,mg,0.50,APPROVED,WIDER,lab,1700000000000,11,Glucose in urine,MAPS_TO,seen\n"
        "007,U-Glucose,9,,mg,0.50,APPROVED,WIDER,lab,1700000000000,15,Asthma,MAPS_TO_VALUE,seen\n"
        "008,Blood sodium,4,,mmol,0.31,UNCHECKED,UNREVIEWED,,0,15,Asthma,MAPS_TO,\n"
        "009,Tube colour,1,,,0.00,APPROVED,UNMATCHED,lab,1700000000000,0,Unmapped,MAPS_TO,\n"
    )
    result = workspace.crosswalk(file, athena, known=file, output=tmp_path / "out.usagi.csv")
    said = {
        (d.subject_label, d.verdict, d.reviewer, d.at[:10]) for d in workspace.decisions(result.alignment)
    }
    assert said == {
        ("U-Glucose", "accept", "lab", "2023-11-14"),
        ("Tube colour", "no_match", "lab", "2023-11-14"),
    }
    rows = list(csv.DictReader((tmp_path / "out.usagi.csv").open()))
    assert [(row["sourceCode"], row["mappingStatus"], row["conceptId"]) for row in rows] == [
        ("007", "APPROVED", "11"),
        ("008", "UNCHECKED", "13"),
        ("009", "APPROVED", "0"),
    ]
    assert (rows[0]["equivalence"], rows[0]["statusSetOn"], rows[0]["comment"]) == (
        "WIDER",
        "1700000000000",
        "seen",
    )
    workspace.export(result.alignment, out := tmp_path / "source_to_concept_map.csv")
    assert out.read_text().splitlines()[1:] == [
        f"{code},0,labs,{label},{target},1970-01-01,2099-12-31,"
        for code, label, target in (
            ("007", "U-Glucose", "11,LOINC"),
            ("008", "Blood sodium", "13,LOINC"),
            ("009", "Tube colour", "0,None"),
        )
    ]
    assert [m.relation for m in read_mappings(file).mappings if m.subject_label == "Blood sodium"] == [
        "close"
    ]
    file.write_text(file.read_text().replace("UNCHECKED", "APPROVED"))
    workspace.review(result.alignment, file, reviewer="me")
    assert [m.object for m in workspace.mappings(result.alignment) if m.subject_label == "Blood sodium"] == [
        OMOP + "15"
    ]
    file.write_text(file.read_text().replace("APPROVED", "FLAGGED"))
    with pytest.raises(InputError, match="none of its rows is APPROVED"):
        workspace.review(result.alignment, file, reviewer="me")
