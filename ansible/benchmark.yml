- name: Run a benchmark on each host
  hosts: benchmark
  roles: [zeph_benchmark]
