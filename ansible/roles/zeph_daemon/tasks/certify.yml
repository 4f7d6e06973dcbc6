# The including role sets zeph_daemon_role, zeph_daemon_party and zeph_daemon_request.
- name: Send the request to the issuer
  ansible.builtin.copy:
    content: "{{ zeph_daemon_request }}\n"
    dest: "{{ zeph_issuer_dir }}/{{ zeph_daemon_party }}.{{ zeph_daemon_role }}.csr"
    mode: "0644"
  delegate_to: "{{ groups.issuer | first }}"

- name: Issue the certificate
  ansible.builtin.command:
    argv:
      - "{{ zeph_issuer_command }}"
      - issuer
      - issue
      - --dir={{ zeph_issuer_dir }}
      - --role={{ zeph_daemon_role }}
      - --name={{ zeph_daemon_party }}
      - "{{ zeph_issuer_dir }}/{{ zeph_daemon_party }}.{{ zeph_daemon_role }}.csr"
  changed_when: true
  delegate_to: "{{ groups.issuer | first }}"
  register: zeph_daemon_answer

- name: Keep the certificate with the issuer
  ansible.builtin.copy:
    content: "{{ zeph_daemon_answer.stdout }}\n"
    dest: "{{ zeph_issuer_dir }}/{{ zeph_daemon_party }}.{{ zeph_daemon_role }}.crt"
    mode: "0644"
  delegate_to: "{{ groups.issuer | first }}"
