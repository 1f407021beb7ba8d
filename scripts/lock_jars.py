"""Prints the lock of a Maven artifact and all that it needs at run time: lock_jars.py GROUP:NAME:VERSION"""

import hashlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>lock</groupId><artifactId>lock</artifactId><version>1</version>
<dependencies><dependency>
<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>
</dependency></dependencies></project>"""


def main(coordinates: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(POM.format(*coordinates.split(":")))
        options = ["-DincludeScope=runtime", "-DoutputFile=list.txt", "-DoutputAbsoluteArtifactFilename=true"]
        subprocess.run(
            ["mvn", "-q", "-B", "dependency:list", *options], cwd=folder, check=True, stdout=sys.stderr
        )
        jars = re.findall(r":(/\S+/repository/(\S+\.jar))", Path(folder, "list.txt").read_text())
    print(f"# {coordinates}: each jar's SHA-256 and its path in a Maven repository. Made by `make lock`.")
    for path, address in sorted(jars):
        print(hashlib.sha256(Path(path).read_bytes()).hexdigest(), address)


if __name__ == "__main__":
    main(sys.argv[1])
