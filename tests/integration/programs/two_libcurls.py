"""two_libcurls.py URL ATTEMPTS PLUGIN: retries through pycurl (GnuTLS) and PLUGIN (OpenSSL)."""

import ctypes
import sys

import pycurl

url, attempts = sys.argv[1], int(sys.argv[2])
plugin = ctypes.CDLL(sys.argv[3])
plugin.plugin_open.restype = ctypes.c_void_p
plugin.plugin_flavour.restype = ctypes.c_char_p
theirs = ctypes.c_void_p(plugin.plugin_open(f"{url}/openssl".encode()))
ours = pycurl.Curl()
ours.setopt(pycurl.URL, f"{url}/gnutls")
ours.setopt(pycurl.USERAGENT, "pycurl")

print(pycurl.version_info()[5], plugin.plugin_flavour().decode())
for _ in range(attempts):
    try:
        ours.perform_rb()
        print(0, plugin.plugin_perform(theirs))
    except pycurl.error as error:
        print(error.args[0], plugin.plugin_perform(theirs))
