import subprocess
import xml.etree.ElementTree as ET

from tests.helpers import program

_ZOOM = 3
"""The most that Poppler allows. It gives whole numbers, so sizes are good to a third of a point."""


def pdf_type(path):
    """The page's width, and each run of text with the size of its type, in points."""
    command = [program("pdftohtml"), "-xml", "-stdout", "-i", "-noroundcoord", "-zoom", str(_ZOOM), path]
    page = ET.fromstring(subprocess.check_output(command)).find("page")
    sizes = {font.get("id"): float(font.get("size")) / _ZOOM for font in page.iter("fontspec")}
    return float(page.get("width")) / _ZOOM, [
        (sizes[run.get("font")], "".join(run.itertext())) for run in page.iter("text")
    ]
