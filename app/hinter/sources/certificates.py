"""Which certificates a stream's server may have, and why one was refused."""

import socket
import ssl
from urllib.parse import urlsplit

import certifi

TLS_PORTS = {"https": 443, "rtmps": 443, "rtsps": 322, "tls": 443}


def tls_options(verifies: bool) -> dict[str, str]:
    """FFmpeg 8 verifies nothing unless it is asked, and PyAV's build knows no store on Debian."""
    return {"tls_verify": str(int(verifies)), "ca_file": _authorities()}


def certificate_fault(url: str, timeout_s: float) -> str | None:
    """Shakes hands with the server before FFmpeg does.

    That says only "Input/output error", and its Windows build accepts any certificate under Wine.
    """
    parts = urlsplit(url)
    if parts.scheme not in TLS_PORTS:
        return None
    try:
        context = ssl.create_default_context(cafile=_authorities())
        context.load_default_certs()  # Windows keeps its own in no file.
        address = parts.hostname, parts.port or TLS_PORTS[parts.scheme]
        with socket.create_connection(address, timeout_s) as connection:
            context.wrap_socket(connection, server_hostname=parts.hostname).close()
    except ssl.SSLCertVerificationError as error:
        return error.verify_message.rstrip(".")
    except (OSError, ValueError):
        pass  # FFmpeg's own error tells of that
    return None


def _authorities() -> str:
    """The file that SSL_CERT_FILE names, or the system's, or else Mozilla's list."""
    return ssl.get_default_verify_paths().cafile or certifi.where()
