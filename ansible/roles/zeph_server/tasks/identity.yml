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

    - name: Send the request to the issuer
      ansible.builtin.copy:
        content: "{{ zeph_server_request.stdout }}\n"
        dest: "{{ zeph_issuer_dir }}/service.csr"
        mode: "0644"
      delegate_to: "{{ groups.issuer | first }}"

    - name: Issue the certificate
      ansible.builtin.command:
        argv:
          - "{{ zeph_command }}"
          - issuer
          - issue
          - --dir={{ zeph_issuer_dir }}
          - --role=service
          - --name={{ zeph_service_name }}
          - "{{ zeph_issuer_dir }}/service.csr"
      changed_when: true
      delegate_to: "{{ groups.issuer | first }}"
      register: zeph_server_answer

    - name: Keep the certificate with the issuer
      ansible.builtin.copy:
        content: "{{ zeph_server_answer.stdout }}\n"
        dest: "{{ zeph_server_certificate }}"
        mode: "0644"
      delegate_to: "{{ groups.issuer | first }}"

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
