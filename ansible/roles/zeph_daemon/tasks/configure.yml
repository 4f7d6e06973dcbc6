- name: Check the settings
  ansible.builtin.assert:
    that: "'bootstrap.servers' in zeph_daemon_config.kafka"
    fail_msg: Set bootstrap.servers in zeph_kafka.
    quiet: true

- name: Create the daemon's folder
  ansible.builtin.file:
    path: "{{ zeph_daemon_dir }}"
    state: directory
    owner: "{{ zeph_user }}"
    group: "{{ zeph_group }}"
    mode: "0700"

- name: Pin the issuer and the service
  ansible.builtin.import_tasks: certificates.yml

- name: List the trustees
  ansible.builtin.import_tasks: trustees.yml
  when: zeph_daemon_lists_trustees

- name: Give the operator a token
  ansible.builtin.import_tasks: token.yml

- name: Write the daemon's settings
  ansible.builtin.copy:
    content: "{{ zeph_daemon_config | to_nice_yaml(indent=2) }}"
    dest: "{{ zeph_daemon_file }}"
    group: "{{ zeph_group }}"
    mode: "0640"
  # They may hold Kafka's password.
  diff: false
  register: zeph_daemon_written
