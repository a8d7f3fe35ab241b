"""Usage: join-pdfs.py OUT PAGES IN... Writes a PDF of so many pages, by repeating those of the others."""

import itertools
import sys

from pypdf import PdfReader, PdfWriter

out, count, *paths = sys.argv[1:]
pages = [page for path in paths for page in PdfReader(path).pages]
writer = PdfWriter()
for page in itertools.islice(itertools.cycle(pages), int(count)):
    writer.add_page(page)
writer.write(out)
