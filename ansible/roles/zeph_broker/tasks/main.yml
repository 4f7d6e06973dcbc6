- name: Write Kafka's settings
  ansible.builtin.template:
    src: broker.properties.j2
    dest: "{{ zeph_broker_file }}"
    group: "{{ zeph_group }}"
    mode: "0640"
  register: zeph_broker_written

- name: Format Kafka's storage
  ansible.builtin.command:
    argv: >-
      {{ zeph_broker_java + ['kafka.tools.StorageTool', 'format',
         '--cluster-id', zeph_broker_cluster_id, '--config', zeph_broker_file] }}
    creates: "{{ zeph_data_dir }}/broker/meta.properties"
  register: zeph_broker_formatted

- name: Hand the storage to the service # noqa: no-handler
  ansible.builtin.file:
    path: "{{ zeph_data_dir }}/broker"
    owner: "{{ zeph_user }}"
    group: "{{ zeph_group }}"
    mode: u=rwX,go=
    recurse: true
  when: zeph_broker_formatted is changed

- name: Run Kafka
  ansible.builtin.include_role:
    name: zeph_unit
  vars:
    zeph_unit_name: broker
    zeph_unit_description: Kafka for Zeph
    zeph_unit_command: "{{ zeph_broker_java + ['kafka.Kafka', zeph_broker_file] }}"
    zeph_unit_stale: "{{ zeph_broker_written is changed }}"
