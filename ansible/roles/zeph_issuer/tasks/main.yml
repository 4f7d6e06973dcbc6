- name: Create the issuer
  ansible.builtin.command:
    argv: ["{{ zeph_command }}", issuer, create, --dir, "{{ zeph_issuer_dir }}", --name, "{{ zeph_issuer_name }}"]
    creates: "{{ zeph_issuer_dir }}/issuer.key"
