- name: Read the issuer's public files
  ansible.builtin.slurp:
    src: "{{ zeph_issuer_dir }}/{{ item }}"
  loop: [issuer.crt, issuer.crl, "{{ zeph_service_name }}.service.crt"]
  delegate_to: "{{ groups.issuer | first }}"
  register: zeph_daemon_public

- name: Install them
  ansible.builtin.copy:
    content: "{{ item.1.content | b64decode }}"
    dest: "{{ zeph_config_dir }}/{{ item.0 }}"
    mode: "0644"
  loop: "{{ ['issuer.crt', 'issuer.crl', 'service.crt'] | zip(zeph_daemon_public.results) }}"
  loop_control:
    label: "{{ item.0 }}"
  register: zeph_daemon_pinned
