"""Prints a query's rows with confluent-kafka, and with fastavro if they are in Avro."""

import argparse
import io
import json
from decimal import Decimal

import fastavro
from confluent_kafka import Consumer, KafkaError, KafkaException, TopicPartition
from fastavro.schema import fingerprint, load_schema, to_parsing_canonical_form

SINGLE_OBJECT = b"\xc3\x01"


def read_json(value):
    # Sums are exact, which a float would spoil.
    return json.loads(value, parse_float=Decimal)


def avro_reader(schema_file):
    schema = load_schema(schema_file)
    checksum = fingerprint(to_parsing_canonical_form(schema), "CRC-64-AVRO")
    header = SINGLE_OBJECT + bytes.fromhex(checksum)

    def read(value):
        if not value.startswith(header):
            raise ValueError(f"the row was not written with the schema in {schema_file}")
        return fastavro.schemaless_reader(io.BytesIO(value[len(header) :]), schema)

    return read


def values(servers, topic, query):
    """Yields the query's messages from the topic's start to its present end."""
    consumer = Consumer(
        {
            "bootstrap.servers": servers,
            "group.id": "read-rows",
            "enable.auto.commit": False,
            "auto.offset.reset": "earliest",
            "isolation.level": "read_committed",
            "enable.partition.eof": True,
        }
    )
    try:
        found = consumer.list_topics(topic, timeout=30).topics[topic]
        if found.error:
            raise KafkaException(found.error)
        unread = set(found.partitions)
        consumer.assign([TopicPartition(topic, partition) for partition in unread])
        while unread:
            message = consumer.poll()
            if not message.error():
                if message.key() == query.encode():
                    yield message.value()
            elif message.error().code() == KafkaError._PARTITION_EOF:
                unread.discard(message.partition())
            else:
                raise KafkaException(message.error())
    finally:
        consumer.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("servers", metavar="HOST:PORT")
    parser.add_argument("topic")
    parser.add_argument("query")
    parser.add_argument("--avro-schema", metavar="FILE")
    options = parser.parse_args()
    read = avro_reader(options.avro_schema) if options.avro_schema else read_json
    for value in values(options.servers, options.topic, options.query):
        print(json.dumps(read(value), default=str))


if __name__ == "__main__":
    main()
