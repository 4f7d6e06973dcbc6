# All instances share the key of the group's first host. The issuer sees only a request.
- name: Look for the service's certificate
  ansible.builtin.stat:
    path: "{{ zeph_server_certificate }}"
  delegate_to: "{{ groups.issuer | first }}"
  register: zeph_server_issued

- name: Certify a new service
  when: not zeph_server_issued.stat.exists and inventory_hostname == groups.servers | first
  block:
    - name: Create the service's key
      ansible.builtin.command:
        argv: ["{{ zeph_command }}", key, create, "{{ zeph_server_key }}"]
        creates: "{{ zeph_server_key }}"

    - name: Request a certificate
      ansible.builtin.command:
        argv: ["{{ zeph_command }}", key, request, --role=service, "--name={{ zeph_service_name }}", "{{ zeph_server_key }}"]
      changed_when: false
      register: zeph_server_request

    - name: Have the issuer answer
      ansible.builtin.include_role:
        name: zeph_daemon
        tasks_from: certify
      vars:
        zeph_daemon_role: service
        zeph_daemon_party: "{{ zeph_service_name }}"
        zeph_daemon_request: "{{ zeph_server_request.stdout }}"

- name: Read the service's key
  ansible.builtin.slurp:
    src: "{{ zeph_server_first_key }}"
  delegate_to: "{{ groups.servers | first }}"
  no_log: true
  register: zeph_server_secret

- name: Install the service's key
  ansible.builtin.copy:
    content: "{{ zeph_server_secret.content | b64decode }}"
    dest: "{{ zeph_server_key }}"
    owner: "{{ zeph_user }}"
    group: "{{ zeph_group }}"
    mode: "0400"
  no_log: true
