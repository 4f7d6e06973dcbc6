"""docs/cryptography.md in plain Python. It shares no code with the Java and Rust paths."""

import hashlib
import hmac
import struct

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF


def frame(label, *parts):
    return b"".join(struct.pack(">I", len(part)) + part for part in (label.encode(), *parts))


def sha256(label, *parts):
    return hashlib.sha256(frame(label, *parts)).digest()


def kdf(key, label, length, *context):
    return HKDF(SHA256(), length, None, frame(label, *context)).derive(key)


def mac(key, data):
    return hmac.digest(key, data, "sha256")[:16]


def gmac(key, nonce, data):
    return AESGCM(key).encrypt(nonce, b"", data)


def aes(key, blocks):
    return Cipher(algorithms.AES(key), modes.CBC(bytes(16))).encryptor().update(blocks)[-16:]


def keystream(key, nonce, count):
    cipher = Cipher(algorithms.AES(key), modes.CTR(nonce + bytes(4))).encryptor()
    return list(struct.unpack(f"<{count}Q", cipher.update(bytes(8 * count))))


def numbers(key, nonce, count):
    words = keystream(key, nonce, 2 * count)
    return [low + (high << 64) for low, high in zip(words[::2], words[1::2], strict=True)]


def add(left, right, sign=1):
    return [(a + sign * b) % 2**64 for a, b in zip(left, right, strict=True)]


def leaf_key(root, leaf, purpose):
    key = root
    for label in [("left", "right")[int(bit)] for bit in f"{leaf:048b}"] + [purpose]:
        key = aes(key, f"zeph/v1/{label}".encode().ljust(16, b"\0"))
    return key


def pad(roots, widths, leaf, purpose, nonce):
    columns = zip(roots, widths, strict=True)
    return [word for root, n in columns for word in keystream(leaf_key(root, leaf, purpose), nonce, n)]


def has_edge(pair_key, bits, round_number):
    if bits == 0:
        return True
    epoch, graph = divmod(round_number, 128 // bits * 2**bits)
    segment, slot = divmod(graph, 2**bits)
    draw = aes(pair_key, b"zeph/v1g" + bytes([bits]) + epoch.to_bytes(7, "big"))
    return (int.from_bytes(draw, "little") >> segment * bits) % 2**bits == slot


def masks(pair_keys, own, round_number, window, bits, set_hash, present, width):
    total = [0] * width
    for peer in present:
        if peer != own and has_edge(pair_keys[peer], bits, round_number):
            key = aes(pair_keys[peer], b"zeph/v1e" + struct.pack(">q", window) + set_hash)
            total = add(total, keystream(key, bytes(12), width), 1 if peer > own else -1)
    return total


def merkle_root(level):
    if len(level) <= 1:
        return level[0] if level else sha256("zeph/v1/merkle-empty")
    pairs = [level[i : i + 2] for i in range(0, len(level), 2)]
    return merkle_root([sha256("zeph/v1/merkle-node", *p) if len(p) == 2 else p[0] for p in pairs])


class Party:
    def __init__(self, seed):
        self.signer = Ed25519PrivateKey.from_private_bytes(kdf(seed, "zeph/v1/ed25519", 32))
        self.private = X25519PrivateKey.from_private_bytes(kdf(seed, "zeph/v1/x25519", 32))
        self.signing = self.signer.public_key().public_bytes_raw()
        self.agreement = self.private.public_key().public_bytes_raw()
        self.id = sha256("zeph/v1/party-id", self.signing, self.agreement)[:16]


def pair_key(plan_id, earlier, later):
    secret = earlier.private.exchange(X25519PublicKey.from_public_bytes(later.agreement))
    parties = [party.id + party.signing + party.agreement for party in (earlier, later)]
    return kdf(secret, "zeph/v1/pair-key", 16, plan_id, *parties)
