- name: Run the controller
  ansible.builtin.include_role:
    name: zeph_daemon
  vars:
    zeph_daemon_name: controller
    zeph_daemon_port: "{{ zeph_controller_port }}"
    zeph_daemon_java_options: "{{ zeph_controller_java_options }}"
    zeph_daemon_settings: "{{ {'keyStore': zeph_controller_key_store} | combine(zeph_controller_settings, recursive=true) }}"
