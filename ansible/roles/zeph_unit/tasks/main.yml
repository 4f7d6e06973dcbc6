- name: Write the unit zeph-{{ zeph_unit_name }}
  ansible.builtin.template:
    src: zeph.service.j2
    dest: "{{ zeph_unit_dir }}/zeph-{{ zeph_unit_name }}.service"
    mode: "0644"
  register: zeph_unit_file

- name: Start zeph-{{ zeph_unit_name }}
  ansible.builtin.systemd_service:
    name: zeph-{{ zeph_unit_name }}
    enabled: true
    daemon_reload: "{{ zeph_unit_file is changed }}"
    state: "{{ 'restarted' if zeph_unit_file is changed or zeph_unit_stale else 'started' }}"
  when: zeph_manage_host | bool
