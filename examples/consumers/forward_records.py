"""A gateway without keys or Java: forwards lines of `STREAM_ID BASE64_RECORD` from stdin."""

import argparse
import base64
import sys

from confluent_kafka import Producer


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("servers", metavar="HOST:PORT")
    parser.add_argument("topic")
    options = parser.parse_args()
    failures = []
    producer = Producer(
        {
            "bootstrap.servers": options.servers,
            # As Java does. The default would send records to a shard that lacks their stream.
            "partitioner": "murmur2_random",
            "enable.idempotence": True,
            "on_delivery": lambda error, _: error and failures.append(error),
        }
    )
    for line in sys.stdin:
        stream, record = line.rstrip("\n").rsplit(" ", 1)
        producer.produce(options.topic, key=stream, value=base64.b64decode(record, validate=True))
        producer.poll(0)
    unsent = producer.flush(60)
    if unsent or failures:
        sys.exit(f"{unsent + len(failures)} records were not delivered: {failures[:1]}")


if __name__ == "__main__":
    main()
