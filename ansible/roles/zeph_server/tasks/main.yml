- name: Give the service its identity
  ansible.builtin.import_tasks: identity.yml

- name: Run the transformer
  ansible.builtin.include_role:
    name: zeph_daemon
  vars:
    zeph_daemon_name: server
    zeph_daemon_port: "{{ zeph_server_port }}"
    zeph_daemon_java_options: "{{ zeph_server_java_options }}"
    zeph_daemon_settings: "{{ zeph_server_own | combine(zeph_server_settings, recursive=true) }}"
