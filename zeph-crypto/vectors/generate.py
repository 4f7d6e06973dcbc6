"""Rewrites Zeph's own part of vectors.txt. Needs the `cryptography` package and libsodium."""

import hashlib
import io
import struct
from contextlib import redirect_stdout
from pathlib import Path

import reference as ref
import two_server


def sample(name, length):
    return hashlib.shake_128(name.encode()).digest(length)


def nonce(name):
    return sample(name, 8) + struct.pack(">I", len(name))


def words(values):
    return struct.pack(f"<{len(values)}Q", *values)


def emit(kind, **fields):
    print(f"\n[{kind}]")
    for name, value in fields.items():
        if isinstance(value, list):
            value = " ".join(v.hex() if isinstance(v, bytes) else str(v) for v in value)
        print(f"{name} = {value.hex() if isinstance(value, bytes) else value}".rstrip())


def pads():
    for widths, tail, head in [
        ([1], (0, "open"), (1, "open")),
        ([3, 2], (4095, "inner"), (4096, "open")),
        ([1, 2, 3, 4, 5, 6, 7, 17, 35], (1_700_000_000, "open"), (1_700_006_399, "close")),
        ([2], (2**48 - 1, "open"), (2**48 - 1, "inner")),
        ([2], (2**48 - 1, "open"), (2**48, "open")),
    ]:
        roots = [sample(f"root {i}", 16) for i in range(len(widths))]
        tail, head = [*tail, nonce("tail")], [*head, nonce("the head")]
        if head[0] >= 2**48:
            outcome = {"invalid": "the leaf is outside the tree"}
        else:
            difference = ref.add(ref.pad(roots, widths, *head), ref.pad(roots, widths, *tail), -1)
            outcome = {"words": words(difference)}
        emit("pads", roots=b"".join(roots), widths=widths, tail=tail, head=head, **outcome)


def masks():
    keys = [sample(f"pair {i}", 16) for i in range(12)]
    present = [0, 1, 2, 4, 5, 6, 7, 9, 10, 11]
    set_hash, window = sample("set", 32), 1_700_000_000_000
    # With 7 bits, segment 9 of the draw spans both of its 64-bit halves.
    for bits, start, width in [(0, 0, 35), (1, 255, 3), (2, 256, 4), (7, 9 << 7, 3), (16, 2**40, 1)]:
        number = start
        while not any(ref.has_edge(keys[peer], bits, number) for peer in present if peer != 5):
            number += 1
        emit("masks", pair_keys=b"".join(keys), own=5, round=number, window=window, bits=bits,
             set_hash=set_hash, present=present,
             words=words(ref.masks(keys, 5, number, window, bits, set_hash, present, width)))
    emit("masks", pair_keys=b"".join(keys[:2]), own=0, round=0, window=window, bits=17,
         set_hash=set_hash, present=[0, 1], invalid="graphs have at most 16 bits")


def streams():
    master, stream = sample("master", 32), "meter-7"
    identity = {"master": master, "stream": stream}
    definitions, widths = [b"sum", b"histogram"], [1, 3]
    roots = [ref.kdf(master, "zeph/v1/column-tree", 16, stream.encode(), d) for d in definitions]
    tail, head, values = nonce("tail"), nonce("the head"), [2**64 - 5, 0, 1, 0]
    for tick, closing in [(94, (95, "open")), (95, (95, "close"))]:
        pad = ref.add(ref.pad(roots, widths, *closing, head),
                      ref.pad(roots, widths, tick, "open", tail), -1)
        emit("record", **identity, definitions=definitions, widths=widths, skip_ticks=48, tick=tick,
             tail_nonce=tail, head_nonce=head, plaintext=words(values),
             ciphertext=words(ref.add(values, pad)))

    auth = ref.kdf(master, "zeph/v1/stream-auth", 32, stream.encode(), struct.pack(">I", 2))
    node = struct.pack(">qqB", -3, 96, 0) + head
    derived = ref.kdf(auth, "zeph/v1/stream-derived", 32)
    emit("stream-auth", **identity, epoch=2, chain=-3, tick=96, nonce=head, live=41, new_prefix=9,
         seal=ref.mac(ref.kdf(auth, "zeph/v1/seal", 32), node + struct.pack(">q", 41)),
         link=ref.mac(ref.kdf(auth, "zeph/v1/link", 32), node + struct.pack(">q", 9)),
         ingest_key=ref.kdf(auth, "zeph/v1/ingest", 32),
         label="example", derived=ref.kdf(derived, "example", 32))

    root = ref.kdf(master, "zeph/v1/payload-tree", 16, stream.encode(), b"raw")
    sealed = ref.AESGCM(ref.leaf_key(root, 95, "payload")).encrypt(head, b"a reading", None)
    emit("payload", **identity, definition=b"raw", tick=95, nonce=head, plaintext=b"a reading",
         ciphertext=sealed)

    key, data = sample("mac key", 32), sample("message", 40)
    emit("mac-key", key=key, nonce=head, data=data,
         hmac=ref.mac(ref.kdf(key, "zeph/v1/hmac", 32), data),
         gmac=ref.gmac(ref.kdf(key, "zeph/v1/gmac", 16), head, data))


def history():
    master, stream, definition = sample("master", 32), "meter-7", b"sum"
    context = (stream.encode(), definition)
    root = ref.kdf(master, "zeph/v1/column-tree", 16, *context)
    identity = {"master": master, "stream": stream, "definition": definition, "skip_ticks": 48}
    tail, head, ciphertext = nonce("tail"), nonce("the head"), [2**64 - 5, 7]
    multipliers = ref.numbers(ref.kdf(master, "zeph/v1/mac-multipliers", 16, *context), bytes(12), 2)
    weighed = sum(z * c for z, c in zip(multipliers, ciphertext, strict=True))
    [opening] = ref.numbers(ref.leaf_key(root, 95, "m-open"), tail, 1)
    for tick, inner, purpose in [(96, 0, "m-close"), (95, 1, "m-inner")]:
        [closing] = ref.numbers(ref.leaf_key(root, 95, purpose), head, 1)
        emit("homomorphic-mac", **identity, tail_tick=95, tail_nonce=tail, head_tick=tick, inner=inner,
             head_nonce=head, ciphertext=words(ciphertext),
             mac=((closing - opening + weighed) % (2**127 - 1)).to_bytes(16, "big"))

    windows = ref.kdf(master, "zeph/v1/window-tree", 16, *context, struct.pack(">q", 2))
    for tick, leaf, side in [(92, 94, "open"), (94, 95, "close")]:
        keys = [(tick, "open"), (tick, "m-open"), (leaf, side), (leaf, "m-" + side)]
        sealed = ref.AESGCM(ref.leaf_key(windows, tick // 2, "envelope")).encrypt(
            bytes(12), b"".join(ref.leaf_key(root, *key) for key in keys), None)
        emit("envelope", **identity, resolution=2, tick=tick, envelope=sealed)

    secret, message = sample("box", 32), b"a question"
    tag = ref.mac(ref.kdf(secret, "zeph/v1/box-nonce", 32), message)
    box_nonce = tag[:8] + (int.from_bytes(tag[8:12], "big") >> 1).to_bytes(4, "big")
    sealed = ref.AESGCM(ref.kdf(secret, "zeph/v1/box-key", 16)).encrypt(box_nonce, message, None)
    emit("box", secret=secret, plaintext=message, box=box_nonce + sealed)


def counts():
    master, stream, epoch = sample("master", 32), "meter-7", 3
    auth = ref.kdf(master, "zeph/v1/stream-auth", 32, stream.encode(), struct.pack(">I", epoch))
    keys = ref.kdf(ref.kdf(auth, "zeph/v1/stream-derived", 32), "zeph/v1/count-mac", 32)
    tail, head, ciphertext = nonce("tail"), nonce("the head"), [2**64 - 5, 7, 2**63]
    weighed = sum(z * c for z, c in zip(ref.numbers(keys[16:], bytes(12), 3), ciphertext, strict=True))

    def pad(tick, inner, its_nonce):
        node = struct.pack(">QB", tick, inner) + its_nonce
        blocks = b"zeph/v1/c-pad".ljust(16, b"\0") + node.ljust(32, b"\0")
        return int.from_bytes(ref.aes(keys[:16], blocks), "little")

    for tick, inner in [(96, 0), (95, 1)]:
        mac = (pad(tick, inner, head) - pad(95, 0, tail) + weighed) % (2**127 - 1)
        emit("count-mac", master=master, stream=stream, epoch=epoch, tail_tick=95, tail_nonce=tail,
             head_tick=tick, inner=inner, head_nonce=head, counts=words(ciphertext), mac=mac.to_bytes(16, "big"))


def parties():
    seeds = [sample(f"seed {i}", 32) for i in range(3)]
    first, middle, last = map(ref.Party, seeds)
    emit("party", seed=seeds[0], signing=first.signing, agreement=first.agreement, id=first.id,
         label="example", message=b"text", signature=first.signer.sign(ref.frame("example", b"text")))
    plan, set_hash = sample("plan", 32), sample("set", 32)
    keys = [ref.pair_key(plan, first, middle), bytes(16), ref.pair_key(plan, middle, last)]
    emit("plan-masks", seeds=seeds, plan=plan, own=1, window=-1000, set_hash=set_hash,
         words=words(ref.masks(keys, 1, 0, -1000, 0, set_hash, range(3), 3)))
    for count in (0, 1, 5):
        leaves = [sample(f"leaf {i}", 32) for i in range(count)]
        emit("merkle", leaves=leaves, root=ref.merkle_root(leaves))


def reports():
    device, light, device_id = sample("device", 32), sample("light", 32), sample("id", 16)
    key, share = two_server.device_key(device), two_server.light_share(light, device_id)
    for label, value, noise in [(b"count", 1, 0), (b"sum", -5, -3)]:
        base = two_server.mask_base(b"round", label)
        emit("report", device=device, light=light, id=device_id, round=b"round", label=label,
             value=value, noise=noise, commitment=two_server.key_commitment(key),
             offset=two_server.scalar(key - share), ciphertext=two_server.mask(value, key, base),
             answer=two_server.mask(-noise, share, base))


MARKER = "# From here on, generate.py writes this file.\n"
path = Path(__file__).with_name("vectors.txt")
with redirect_stdout(io.StringIO()) as generated:
    pads()
    masks()
    streams()
    history()
    counts()
    parties()
    reports()
path.write_text(path.read_text().split(MARKER)[0] + MARKER + generated.getvalue())
