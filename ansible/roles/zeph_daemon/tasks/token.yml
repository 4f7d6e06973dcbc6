- name: Create the token
  ansible.builtin.command:
    argv:
      - "{{ zeph_command }}"
      - token
      - create
      - --file={{ zeph_daemon_dir }}/tokens.json
      - --name=operator
      - --role=read,launch,admin
    creates: "{{ zeph_daemon_dir }}/tokens.json"
  no_log: true
  register: zeph_daemon_token

- name: Keep it where only root can read it # noqa: no-handler
  ansible.builtin.copy:
    content: "{{ zeph_daemon_token.stdout }}\n"
    dest: "{{ zeph_daemon_token_file }}"
    mode: "0600"
  no_log: true
  when: zeph_daemon_token is changed

- name: Find the list of tokens and its lock
  ansible.builtin.find:
    paths: "{{ zeph_daemon_dir }}"
    patterns: "*tokens.json*"
    hidden: true
  register: zeph_daemon_lists

- name: Hand them to the daemon
  ansible.builtin.file:
    path: "{{ item }}"
    owner: "{{ zeph_user }}"
    group: "{{ zeph_group }}"
    mode: "0600"
    follow: false
  loop: "{{ zeph_daemon_lists.files | map(attribute='path') }}"
