"""two_handles.py URL: two libcurl handles make one call together, and are told to wait.

After a moment both retry, the one with the longer wait first. Prints each one's wait in
milliseconds, and its retry's status or "refused".
"""

import sys
import time

import pycurl


def new_handle():
    def note_header(line):
        name, _, value = line.partition(b":")
        if name == b"retry-after-ms":
            waits_ms[handle] = int(value)

    handle = pycurl.Curl()
    handle.setopt(pycurl.URL, sys.argv[1])
    handle.setopt(pycurl.NOBODY, True)
    handle.setopt(pycurl.HEADERFUNCTION, note_header)
    return handle


waits_ms: dict[pycurl.Curl, int] = {}
handles = [new_handle(), new_handle()]
multi = pycurl.CurlMulti()
for each in handles:
    multi.add_handle(each)
while multi.perform()[1]:
    multi.select(0.01)
multi.info_read()
for each in handles:
    multi.remove_handle(each)

time.sleep(2 * min(waits_ms.values()) / 1000)
for each, wait_ms in sorted(waits_ms.items(), key=lambda item: -item[1]):
    try:
        each.perform()
        print(wait_ms, each.getinfo(pycurl.RESPONSE_CODE))
    except pycurl.error:
        print(wait_ms, "refused")
