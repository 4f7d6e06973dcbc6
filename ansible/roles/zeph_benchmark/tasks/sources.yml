- name: Make the folder for results
  ansible.builtin.file:
    path: "{{ zeph_benchmark_results }}"
    state: directory
    mode: "0755"
  delegate_to: localhost
  become: false

- name: Pack the sources, which stay beside the results # noqa: command-instead-of-module
  ansible.builtin.command:
    argv: [git, archive, "--output={{ zeph_benchmark_results }}/{{ inventory_hostname }}-sources.tar.gz", "{{ zeph_benchmark_revision }}"]
    chdir: "{{ playbook_dir }}/.."
  changed_when: true
  delegate_to: localhost
  become: false

- name: Unpack the sources
  ansible.builtin.unarchive:
    src: "{{ zeph_benchmark_results }}/{{ inventory_hostname }}-sources.tar.gz"
    dest: "{{ zeph_benchmark_folder.path }}"
