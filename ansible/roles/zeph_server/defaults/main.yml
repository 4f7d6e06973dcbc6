zeph_server_port: 8780
zeph_server_java_options: -Xmx2g
# Any keys of the server's configuration. They win over the role's.
zeph_server_settings: {}
# Where the first host of the group keeps the key that all instances share.
zeph_server_first_key: "{{ zeph_config_dir }}/service.key"
