"""Usage: read-pdf.py FILE PROCESSES. Prints each page's text as JSON. 0 processes means one for each core."""

import json
import os
import sys

from pypdf import PdfReader


def read_share(path, first, step):
    return [page.extract_text() for page in PdfReader(path).pages[first::step]]


if __name__ == "__main__":
    path, processes = sys.argv[1], int(sys.argv[2]) or os.cpu_count()
    if processes == 1:
        shares = [read_share(path, 0, 1)]
    else:
        from multiprocessing import Pool

        with Pool(processes) as pool:
            shares = pool.starmap(read_share, [(path, first, processes) for first in range(processes)])
    json.dump([text for share in shares for text in share], sys.stdout)
