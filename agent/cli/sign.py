import os
from pathlib import Path

import click

from sitesweep.cli.messages import warn
from sitesweep.cli.options import PATH
from sitesweep.inputs.errors import InputError
from sitesweep.inputs.keyboard import has_keyboard

_PASSPHRASE = "SITESWEEP_KEY_PASSPHRASE"

_HOW_TO_CHECK = """\
Give the recipient this line by another route, to save as allowed_signers:
  YOUR-NAME {key}
They check it with either of these, the second inside the bundle's folder:
  sitesweep verify BUNDLE --allowed-signers allowed_signers
  ssh-keygen -Y verify -f ../allowed_signers -I YOUR-NAME -n {namespace} \
-s SHA256SUMS.sig < SHA256SUMS
The signature shows that you vouch for these files, not that a device printed them."""


@click.command("sign", short_help="Sign a bundle with your SSH key.")
@click.argument("path", metavar="BUNDLE", type=PATH)
@click.option("--key", type=PATH, required=True, metavar="F", help="Your SSH private key.")
def command(path: Path, key: Path) -> None:
    """Sign the checksums of BUNDLE, in both its folder and its zip.

    An encrypted key's passphrase comes from SITESWEEP_KEY_PASSPHRASE, else a prompt.

    \b
    Example:
      sitesweep sign visit --key ~/.ssh/id_ed25519
    """
    from sitesweep.evidence.bundle import open_bundle
    from sitesweep.evidence.folders import sole_writer
    from sitesweep.evidence.history import origin_notices
    from sitesweep.evidence.layout import NAMESPACE
    from sitesweep.evidence.signing import load_key, sign
    from sitesweep.evidence.store import open_store
    from sitesweep.evidence.verify import refuse_unsound
    from sitesweep.inputs.text import printable

    open_store(path).close()  # No lock is left beside what is no bundle.
    with sole_writer(path), open_bundle(path) as bundle:
        refuse_unsound(bundle.store)
        signer, signed = sign(bundle.store, load_key(key, lambda: _passphrase(key)))
    warn(*origin_notices(bundle.manifest))
    click.echo(printable(f"Signed {' and '.join(map(str, signed))} with {signer.fingerprint}."))
    click.echo(_HOW_TO_CHECK.format(key=signer.public_key, namespace=NAMESPACE))


def _passphrase(key: Path) -> str:
    if passphrase := os.environ.get(_PASSPHRASE):
        return passphrase
    if not has_keyboard():
        raise InputError(f"{key}: is encrypted; set {_PASSPHRASE}, or run this in a terminal")
    return str(click.prompt(f"Passphrase for {key}", hide_input=True, err=True))
