"""An SMTP server that insists on TLS and a login, and delivers NAME@example.test to the maildir mail/NAME.

Usage, in a folder with cert.pem and key.pem: smtp_server.py HOST STARTTLS_PORT TLS_PORT PASSWORD
"""
import asyncio
import itertools
import logging
import pathlib
import ssl
import sys
import time

from aiosmtpd.smtp import SMTP, AuthResult

host, starttls_port, tls_port, password = sys.argv[1:]
numbers = itertools.count()


def maildir(address):
    return pathlib.Path("mail", address.removesuffix("@example.test"))


class Delivery:
    async def handle_RCPT(self, server, session, envelope, address, options):
        if address == "busy@example.test":
            return "450 greylisted"
        if not address.endswith("@example.test") or not maildir(address).is_dir():
            return "550 no such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 fine"

    async def handle_DATA(self, server, session, envelope):
        for address in envelope.rcpt_tos:
            name = f"{int(time.time())}.M{next(numbers):06}.smtp"
            draft = maildir(address) / "tmp" / name
            draft.write_bytes(envelope.content)
            draft.rename(maildir(address) / "new" / name)
        return "250 delivered"


def check_login(server, session, envelope, mechanism, login):
    return AuthResult(success=login.password == password.encode(), handled=False)


def protocol(**options):
    return lambda: SMTP(Delivery(), hostname="localhost", data_size_limit=100 << 20, auth_required=True,
                        authenticator=check_login, **options)


async def serve():
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert.pem", "key.pem")
    loop = asyncio.get_running_loop()
    await loop.create_server(protocol(tls_context=tls, require_starttls=True), host, int(starttls_port))
    # aiosmtpd knows only of the TLS that it started itself.
    await loop.create_server(protocol(auth_require_tls=False), host, int(tls_port), ssl=tls)
    await loop.create_future()


logging.disable(logging.WARNING)
asyncio.run(serve())
