- name: Install the build's tools
  ansible.builtin.package:
    name: "{{ zeph_benchmark_packages }}"
  become: true
  when: zeph_manage_host | default(true) | bool

# Distributions ship too old a Rust, and without it the figures would be the Java fallback's.
- name: Check that Rust is installed
  ansible.builtin.command: cargo --version
  environment: &rust
    PATH: "{{ ansible_facts.env.PATH }}:{{ ansible_facts.env.HOME }}/.cargo/bin"
  changed_when: false

- name: Make a folder for the build
  ansible.builtin.tempfile:
    state: directory
    prefix: zeph-benchmark.
  register: zeph_benchmark_folder

- name: Build and measure
  block:
    - name: Send the sources
      ansible.builtin.import_tasks: sources.yml

    - name: Run the suite
      ansible.builtin.command:
        argv: "{{ ['zeph-benchmarks/run', zeph_benchmark_suite] + zeph_benchmark_arguments }}"
        chdir: "{{ zeph_benchmark_folder.path }}"
      environment: *rust
      async: "{{ zeph_benchmark_timeout }}"
      poll: 10
      changed_when: true
      register: zeph_benchmark_run

    - name: Keep the results and the log
      ansible.builtin.copy:
        content: "{{ zeph_benchmark_run[item.output] }}\n"
        dest: "{{ zeph_benchmark_results }}/{{ inventory_hostname }}-{{ zeph_benchmark_suite }}.{{ item.suffix }}"
        mode: "0644"
      loop:
        - {output: stdout, suffix: jsonl}
        - {output: stderr, suffix: log}
      delegate_to: localhost
      become: false

  always:
    - name: Remove the build
      ansible.builtin.file:
        path: "{{ zeph_benchmark_folder.path }}"
        state: absent
