# Kafka without TLS or passwords, for trials and benchmarks on a private network.
# Each host of the group needs its own zeph_broker_id.
zeph_broker_cluster_id: emVwaC1hbnNpYmxlLTAwMQ
zeph_broker_port: 9092
zeph_broker_quorum_port: 9093
zeph_broker_heap: 1g
zeph_broker_settings: {}
