- name: Install Java
  ansible.builtin.package:
    name: "{{ zeph_java_package }}"
  when: zeph_manage_host | bool

- name: Create the services' group
  ansible.builtin.group:
    name: "{{ zeph_group }}"
    system: true
  when: zeph_manage_host | bool

- name: Create the services' user
  ansible.builtin.user:
    name: "{{ zeph_user }}"
    group: "{{ zeph_group }}"
    system: true
    home: "{{ zeph_data_dir }}"
    create_home: false
    shell: /usr/sbin/nologin
  when: zeph_manage_host | bool

- name: Create the top folders
  ansible.builtin.file:
    path: "{{ item }}"
    state: directory
    mode: "0755"
  loop:
    - "{{ zeph_install_dir }}"
    - "{{ zeph_config_dir }}"
    - "{{ zeph_data_dir }}"
    - "{{ zeph_unit_dir }}"

# Each version has a folder of its own, so a running daemon keeps its jars until it restarts.
- name: Unpack the archive
  ansible.builtin.unarchive:
    src: "{{ zeph_controller_archive if zeph_slim | bool else zeph_archive }}"
    dest: "{{ zeph_install_dir }}"
    extra_opts: [--no-same-owner]
    creates: "{{ zeph_command }}"
