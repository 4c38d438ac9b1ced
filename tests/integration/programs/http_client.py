"""Repeats one POST through a real client library, catching every error.

usage: http_client.py CLIENT URL TRIES

Prints each try's status, or "error". SSL_CERT_FILE names the certificate to trust, and TIMEOUT_S
sets the time-out.
"""

import asyncio
import gc
import os
import ssl
import sys

BODY = b"order=1"
TIMEOUT_S = float(os.environ.get("TIMEOUT_S", 50))
TRUSTED = os.environ.get("SSL_CERT_FILE")


def tls():
    return ssl.create_default_context(cafile=TRUSTED) if TRUSTED else None


def use_urllib(url, timeout=None):
    import urllib.error
    import urllib.request

    opener = urllib.request.build_opener(urllib.request.HTTPSHandler(context=tls()))

    def attempt():
        try:
            return opener.open(url, BODY, timeout).status
        except urllib.error.HTTPError as error:
            return error.code

    return attempt


def use_urllib_timeout(url):
    return use_urllib(url, TIMEOUT_S)


def use_requests(url):
    import requests

    session = requests.Session()
    return lambda: session.post(url, BODY, timeout=TIMEOUT_S, verify=TRUSTED or True).status_code


def use_httpx(url):
    import httpx

    client = httpx.Client(verify=tls() or False, timeout=TIMEOUT_S)
    return lambda: client.post(url, content=BODY).status_code


def use_httpx_async(url):
    import httpx

    client = httpx.AsyncClient(verify=tls() or False, timeout=TIMEOUT_S)

    async def attempt():
        return (await client.post(url, content=BODY)).status_code

    return attempt


def use_aiohttp(url):
    import aiohttp

    connector, context = aiohttp.TCPConnector(), tls()

    async def attempt():
        async with aiohttp.ClientSession(connector=connector, connector_owner=False) as session:
            async with session.post(url, data=BODY, ssl=context, timeout=TIMEOUT_S) as reply:
                await reply.read()
                return reply.status

    return attempt


def use_botocore(url):
    """An upload, which waits for 100 Continue. Each try is three attempts of botocore's."""
    import botocore.config
    import botocore.endpoint
    import botocore.exceptions
    import botocore.session

    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    botocore.endpoint.time.sleep = lambda seconds: None  # its backoff would only slow the tests
    config = botocore.config.Config(retries={"mode": "standard", "total_max_attempts": 3})
    client = botocore.session.Session().create_client(
        "s3", "us-east-1", None, True, TRUSTED, url, "key", "secret", config=config
    )

    def attempt():
        try:
            reply = client.put_object(Bucket="orders", Key="1", Body=BODY)
        except botocore.exceptions.ClientError as error:
            reply = error.response
        return reply["ResponseMetadata"]["HTTPStatusCode"]

    return attempt


async def main(name, url, tries):
    attempt = globals()[f"use_{name}"](url)
    for _ in range(int(tries)):
        try:
            print(await attempt() if asyncio.iscoroutinefunction(attempt) else attempt())
        except Exception as error:
            print("timeout" if "Timeout" in type(error).__name__ else "error")


gc.disable()  # an outcome must not wait for the collector
asyncio.run(main(*sys.argv[1:]))
