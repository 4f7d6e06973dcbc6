zeph_server_key: "{{ zeph_config_dir }}/service.key"
zeph_server_certificate: "{{ zeph_issuer_dir }}/{{ zeph_service_name }}.service.crt"
zeph_server_own:
  instance: "{{ inventory_hostname }}"
  service:
    key: "{{ zeph_server_key }}"
