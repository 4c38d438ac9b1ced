"""repeat_request.py COUNT URL [BODY]: one libcurl request, COUNT times, whatever comes of it."""

import contextlib
import sys

import pycurl

count, url, *body = sys.argv[1:]
for _ in range(int(count)):
    handle = pycurl.Curl()
    handle.setopt(pycurl.URL, url)
    handle.setopt(pycurl.WRITEFUNCTION, len)
    if body:
        handle.setopt(pycurl.POSTFIELDS, body[0])
    with contextlib.suppress(pycurl.error):
        handle.perform()
    handle.close()
