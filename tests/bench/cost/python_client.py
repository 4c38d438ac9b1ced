"""Keep-alive GETs from Python. Takes the C client's -n, -p and -s."""

import argparse

parser = argparse.ArgumentParser()
parser.add_argument("way", choices=["http.client", "requests"])
parser.add_argument("-n", type=int)
parser.add_argument("-p", type=int)
parser.add_argument("-s", action="store_true")
options = parser.parse_args()


def with_http_client():
    import http.client
    import ssl

    link = http.client.HTTPConnection("127.0.0.1", options.p)
    if options.s:
        context = ssl.create_default_context(cafile="certificate.pem")
        link = http.client.HTTPSConnection("127.0.0.1", options.p, context=context)
    for _ in range(options.n):
        link.request("GET", "/small")
        assert link.getresponse().read() == b"ok"


def with_requests():
    import importlib

    session = importlib.import_module("requests").Session()
    session.trust_env = False
    for _ in range(options.n):
        assert session.get(f"http://127.0.0.1:{options.p}/small").content == b"ok"


{"http.client": with_http_client, "requests": with_requests}[options.way]()
