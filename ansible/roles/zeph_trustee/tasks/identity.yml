# Servers and controllers need a trustee's certificate before they start, and a trustee needs their topics.
- name: Configure the trustee
  ansible.builtin.include_role:
    name: zeph_daemon
    tasks_from: configure
  vars:
    zeph_daemon_name: trustee
    zeph_daemon_port: "{{ zeph_trustee_port }}"
    zeph_daemon_settings: "{{ zeph_trustee_all_settings }}"

- name: Remember for the trustee's start whether that changed anything
  ansible.builtin.set_fact:
    zeph_trustee_stale: "{{ zeph_daemon_written is changed or zeph_daemon_pinned is changed }}"

- name: Look for the trustee's certificate
  ansible.builtin.stat:
    path: "{{ zeph_trustee_certificate }}"
  delegate_to: "{{ groups.issuer | first }}"
  register: zeph_trustee_issued

- name: Certify a new trustee
  when: not zeph_trustee_issued.stat.exists
  block:
    - name: Create the trustee's keys, and request a certificate
      ansible.builtin.command:
        argv:
          - "{{ zeph_command }}"
          - trustee
          - request
          - --name={{ zeph_trustee_name }}
          - --config={{ zeph_config_dir }}/trustee.yaml
      changed_when: true
      register: zeph_trustee_request

    - name: Hand the new ledger and key to the trustee
      ansible.builtin.file:
        path: "{{ zeph_data_dir }}/trustee"
        owner: "{{ zeph_user }}"
        group: "{{ zeph_group }}"
        recurse: true
        follow: false

    - name: Have the issuer answer
      ansible.builtin.include_role:
        name: zeph_daemon
        tasks_from: certify
      vars:
        zeph_daemon_role: trustee
        zeph_daemon_party: "{{ zeph_trustee_name }}"
        zeph_daemon_request: "{{ zeph_trustee_request.stdout }}"
