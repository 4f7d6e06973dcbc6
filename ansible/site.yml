- name: Set up the issuer
  hosts: issuer
  become: "{{ zeph_manage_host | default(true) }}"
  roles: [zeph_issuer]

- name: Run Kafka
  hosts: brokers
  become: "{{ zeph_manage_host | default(true) }}"
  roles: [zeph_broker]

- name: Certify the service
  hosts: servers[0]
  become: "{{ zeph_manage_host | default(true) }}"
  tasks:
    - name: Give the service its identity
      ansible.builtin.import_role:
        name: zeph_server
        tasks_from: identity

- name: Certify the trustees
  hosts: trustees
  become: "{{ zeph_manage_host | default(true) }}"
  tasks:
    - name: Give the trustee its identity
      ansible.builtin.import_role:
        name: zeph_trustee
        tasks_from: identity

- name: Run the transformer
  hosts: servers
  become: "{{ zeph_manage_host | default(true) }}"
  roles: [zeph_server]

- name: Run the trustees
  hosts: trustees
  become: "{{ zeph_manage_host | default(true) }}"
  roles: [zeph_trustee]

- name: Run the controllers
  hosts: controllers
  become: "{{ zeph_manage_host | default(true) }}"
  roles: [zeph_controller]
