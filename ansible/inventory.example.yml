issuer:
  hosts:
    issuer.example.org:

# Leave this group out to use a cluster of your own, named in zeph_kafka.
brokers:
  hosts:
    kafka-1.example.org: {zeph_broker_id: 1}
    kafka-2.example.org: {zeph_broker_id: 2}
    kafka-3.example.org: {zeph_broker_id: 3}

servers:
  hosts:
    server-1.example.org:
    server-2.example.org:
  vars:
    zeph_server_settings:
      partitions: 12

controllers:
  hosts:
    controller-1.example.org:
    controller-2.example.org:
    controller-3.example.org:

# Leave this group out unless a schema offers protocol: trustees or two-server.
trustees:
  hosts:
    trustee-1.example.org: {zeph_trustee_name: consumer-council}
    trustee-2.example.org: {zeph_trustee_name: university}

benchmark:
  hosts:
    bench-1.example.org:

all:
  vars:
    zeph_controller_archive: "{{ playbook_dir }}/../zeph-cli/sidecar/target/zeph-controller-{{ zeph_version }}.tar.gz"
    zeph_kafka:
      bootstrap.servers: [kafka-1.example.org:9092, kafka-2.example.org:9092, kafka-3.example.org:9092]
