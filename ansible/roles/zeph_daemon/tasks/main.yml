- name: Configure the daemon
  ansible.builtin.import_tasks: configure.yml

- name: Start the daemon
  ansible.builtin.import_tasks: run.yml
