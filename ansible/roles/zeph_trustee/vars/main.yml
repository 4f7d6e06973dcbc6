zeph_trustee_certificate: "{{ zeph_issuer_dir }}/{{ zeph_trustee_name }}.trustee.crt"
zeph_trustee_all_settings: "{{ {'keyStore': zeph_trustee_key_store} | combine(zeph_trustee_settings, recursive=true) }}"
