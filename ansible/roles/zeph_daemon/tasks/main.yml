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

- name: Run the daemon
  ansible.builtin.include_role:
    name: zeph_unit
  vars:
    zeph_unit_name: "{{ zeph_daemon_name }}"
    zeph_unit_description: Zeph {{ zeph_daemon_name }}
    zeph_unit_command: ["{{ zeph_command }}", "{{ zeph_daemon_name }}", --config, "{{ zeph_daemon_file }}"]
    zeph_unit_environment:
      ZEPH_JAVA_OPTS: "{{ zeph_daemon_java_options }}"
    zeph_unit_stale: "{{ zeph_daemon_written is changed or zeph_daemon_pinned is changed }}"

- name: Wait until the daemon listens
  ansible.builtin.wait_for:
    host: "{{ zeph_daemon_config.http.host | default('127.0.0.1') | replace('0.0.0.0', '127.0.0.1') }}"
    port: "{{ zeph_daemon_config.http.port }}"
    timeout: 180
  when: zeph_manage_host | bool
