zeph_controller_port: 8790
zeph_controller_java_options: -Xmx1g
# Back this up apart from the ledger.
zeph_controller_key_store:
  file: "{{ zeph_data_dir }}/controller/keys/ledger.key"
# Any keys of the controller's configuration. They win over the role's.
zeph_controller_settings: {}
