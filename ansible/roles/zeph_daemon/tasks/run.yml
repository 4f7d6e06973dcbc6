- name: Run the daemon
  ansible.builtin.include_role:
    name: zeph_unit
  vars:
    zeph_unit_name: "{{ zeph_daemon_name }}"
    zeph_unit_description: Zeph {{ zeph_daemon_name }}
    zeph_unit_command: ["{{ zeph_command }}", "{{ zeph_daemon_name }}", --config, "{{ zeph_daemon_file }}"]
    zeph_unit_environment:
      ZEPH_JAVA_OPTS: "{{ zeph_daemon_java_options }}"
    zeph_unit_stale: >-
      {{ zeph_daemon_stale | default(false) or zeph_daemon_written is changed
      or zeph_daemon_pinned is changed or zeph_daemon_panel is changed }}

- name: Wait until the daemon listens
  ansible.builtin.wait_for:
    host: "{{ zeph_daemon_config.http.host | default('127.0.0.1') | replace('0.0.0.0', '127.0.0.1') }}"
    port: "{{ zeph_daemon_config.http.port }}"
    timeout: 180
  when: zeph_manage_host | bool
