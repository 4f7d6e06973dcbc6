- name: Give the trustee its identity
  ansible.builtin.include_tasks: identity.yml
  when: zeph_trustee_stale is undefined

- name: Run the trustee
  ansible.builtin.include_role:
    name: zeph_daemon
    tasks_from: run
  vars:
    zeph_daemon_name: trustee
    zeph_daemon_port: "{{ zeph_trustee_port }}"
    zeph_daemon_java_options: "{{ zeph_trustee_java_options }}"
    zeph_daemon_settings: "{{ zeph_trustee_all_settings }}"
    zeph_daemon_stale: "{{ zeph_trustee_stale }}"
