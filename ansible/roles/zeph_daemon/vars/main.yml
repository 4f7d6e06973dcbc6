# The including role sets zeph_daemon_name, and zeph_daemon_port, _settings and _java_options.
zeph_daemon_dir: "{{ zeph_data_dir }}/{{ zeph_daemon_name }}"
zeph_daemon_file: "{{ zeph_config_dir }}/{{ zeph_daemon_name }}.yaml"
zeph_daemon_token_file: "{{ zeph_config_dir }}/{{ zeph_daemon_name }}.token"
zeph_daemon_common:
  deployment: "{{ zeph_deployment }}"
  dataDir: "{{ zeph_daemon_dir }}/data"
  issuer: {certificate: issuer.crt, revocations: issuer.crl}
  service: {certificate: service.crt}
  http:
    port: "{{ zeph_daemon_port | int }}"
    tokens: "{{ zeph_daemon_dir }}/tokens.json"
  kafka: "{{ zeph_kafka }}"
# A server asks the trustees, and a controller seals two-server devices' keys to them.
zeph_daemon_lists_trustees: "{{ zeph_daemon_name != 'trustee' and groups.trustees | default([]) | length > 0 }}"
zeph_daemon_with_trustees: "{{ {'trustees': {'certificates': 'trustees.crt'}} if zeph_daemon_lists_trustees else {} }}"
zeph_daemon_config: "{{ zeph_daemon_common | combine(zeph_daemon_with_trustees, zeph_daemon_settings, recursive=true) }}"
