"""The two-server protocol's encryption, from docs/cryptography.md, on libsodium's Ristretto."""

import ctypes
import ctypes.util
import hashlib

from reference import aes, frame

ORDER = 2**252 + 27742317777372353535851937790883648493
sodium = ctypes.CDLL(ctypes.util.find_library("sodium"))


def call(name, *arguments):
    point = ctypes.create_string_buffer(32)
    if getattr(sodium, name)(point, *arguments) != 0:
        raise ValueError(f"{name} failed")
    return point.raw


def wide(label, *parts):
    return hashlib.sha512(frame(label, *parts)).digest()


def scalar(number):
    return (number % ORDER).to_bytes(32, "little")


def hash_to_point(label, *parts):
    return call("crypto_core_ristretto255_from_hash", wide(label, *parts))


def times(number, point):
    return call("crypto_scalarmult_ristretto255", scalar(number), point)


def device_key(secret):
    return int.from_bytes(wide("zeph/v1/report-device-key", secret), "little")


def key_commitment(key):
    return times(key, hash_to_point("zeph/v1/report-key-base"))


def light_share(secret, device_id):
    keys = wide("zeph/v1/report-light-keys", secret)
    return int.from_bytes(aes(keys[:16], device_id) + aes(keys[16:32], device_id), "little") % 2**252


def mask_base(round_id, label):
    return hash_to_point("zeph/v1/report-mask-base", round_id, label)


def mask(value, key, base):
    # libsodium refuses a product that is the identity.
    plain = call("crypto_scalarmult_ristretto255_base", scalar(value)) if value else bytes(32)
    return call("crypto_core_ristretto255_add", plain, times(key, base))
