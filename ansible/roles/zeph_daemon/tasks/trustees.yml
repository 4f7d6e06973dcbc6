- name: Read the trustees' certificates
  ansible.builtin.slurp:
    src: "{{ zeph_issuer_dir }}/{{ hostvars[item].zeph_trustee_name | default(item) }}.trustee.crt"
  loop: "{{ groups.trustees }}"
  delegate_to: "{{ groups.issuer | first }}"
  register: zeph_daemon_trustees

- name: Install them
  ansible.builtin.copy:
    content: "{{ zeph_daemon_trustees.results | map(attribute='content') | map('b64decode') | join }}"
    dest: "{{ zeph_config_dir }}/trustees.crt"
    mode: "0644"
  register: zeph_daemon_panel
