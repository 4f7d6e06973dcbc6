# What owners call this trustee in their policies.
zeph_trustee_name: "{{ inventory_hostname }}"
zeph_trustee_port: 8795
zeph_trustee_java_options: -Xmx1g
# Back this up apart from the ledger.
zeph_trustee_key_store:
  file: "{{ zeph_data_dir }}/trustee/keys/ledger.key"
# Any keys of the trustee's configuration. They win over the role's.
zeph_trustee_settings: {}
