# The box's own Vagrantfile. The disk has no boot loader, so libvirt is given the kernel.
box = File.dirname(__FILE__)

Vagrant.configure("2") do |config|
  config.ssh.private_key_path = File.join(box, "id_ed25519")
  config.vm.provider :libvirt do |libvirt|
    libvirt.kernel = File.join(box, "vmlinuz")
    libvirt.initrd = File.join(box, "initrd.img")
    libvirt.cmd_line = File.read(File.join(box, "kernel-args"))
  end
end
