"""Calls a matcher as MELT does: melt_client.py URL SOURCE TARGET upload|urls JAR..."""

import sys
from pathlib import Path

import jpype

from ontolace.core.java import java_library

if __name__ == "__main__":
    address, source, target, how, *jars = sys.argv[1:]
    jpype.startJVM(str(java_library()), classpath=jars)
    uri = jpype.JClass("java.net.URI")
    call = jpype.JClass("de.uni_mannheim.informatik.dws.melt.matching_base.external.http.MatcherHTTPCall")
    print(
        call(uri(address), how == "upload").match(
            *(uri(Path(own).as_uri()).toURL() for own in (source, target)), None
        )
    )
