"""Features from neural networks: frozen pretrained encoders, and a 3D ResNet that training fits."""
