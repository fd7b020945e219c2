# Add with a second --file, on a host with the NVIDIA Container Toolkit. Without it, the gpu queue runs on the CPU.
services:
  gpu-worker:
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: all, capabilities: [gpu]}]
