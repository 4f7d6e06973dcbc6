zeph_version: 0.2.0
zeph_archive: "{{ playbook_dir }}/../zeph-cli/target/zeph-{{ zeph_version }}.tar.gz"
# If set, hosts that run only a controller or a trustee get this archive instead.
zeph_controller_archive: ""
zeph_slim: "{{ zeph_controller_archive != '' and group_names | intersect(['issuer', 'brokers', 'servers']) == [] }}"

# With false, no package, user or running service is touched, and root is not needed.
zeph_manage_host: true
zeph_java_package: default-jre-headless
zeph_user: zeph
zeph_group: "{{ zeph_user }}"

zeph_prefix: ""
zeph_install_dir: "{{ zeph_prefix }}/opt/zeph"
zeph_config_dir: "{{ zeph_prefix }}/etc/zeph"
zeph_data_dir: "{{ zeph_prefix }}/var/lib/zeph"
zeph_unit_dir: "{{ zeph_prefix }}/etc/systemd/system"
zeph_issuer_dir: "{{ zeph_data_dir }}/issuer"
zeph_home: "{{ zeph_install_dir }}/{{ 'zeph-controller' if zeph_slim | bool else 'zeph' }}-{{ zeph_version }}"
zeph_command: "{{ zeph_home }}/bin/zeph"
zeph_issuer_command: "{{ zeph_install_dir }}/zeph-{{ zeph_version }}/bin/zeph"

zeph_deployment: zeph
zeph_service_name: stats
# Kafka client properties for the daemons. bootstrap.servers is required.
zeph_kafka: {}
