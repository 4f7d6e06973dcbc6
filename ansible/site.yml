- name: Set up the issuer
  hosts: issuer
  become: "{{ zeph_manage_host | default(true) }}"
  roles: [zeph_issuer]

- name: Run Kafka
  hosts: brokers
  become: "{{ zeph_manage_host | default(true) }}"
  roles: [zeph_broker]

- name: Run the transformer
  hosts: servers
  become: "{{ zeph_manage_host | default(true) }}"
  roles: [zeph_server]

- name: Run the controllers
  hosts: controllers
  become: "{{ zeph_manage_host | default(true) }}"
  roles: [zeph_controller]
