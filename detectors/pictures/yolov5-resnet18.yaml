# YOLOv5's neck and anchor-free head on a ResNet-18, in ultralytics' notation:
# [input layers, repeats, module, arguments]

backbone:
  - [-1, 1, TorchVision, [512, resnet18, null, True, 2, True]]
  - [0, 1, Index, [128, 6]] # 1: stride 8
  - [0, 1, Index, [256, 7]] # 2: stride 16
  - [0, 1, Index, [512, 8]] # 3: stride 32
  - [-1, 1, SPPF, [256, 5]]

head:
  - [-1, 1, Conv, [128, 1, 1]] # 5
  - [-1, 1, nn.Upsample, [None, 2, nearest]]
  - [[-1, 2], 1, Concat, [1]]
  - [-1, 1, C3, [128, False]]
  - [-1, 1, Conv, [64, 1, 1]] # 9
  - [-1, 1, nn.Upsample, [None, 2, nearest]]
  - [[-1, 1], 1, Concat, [1]]
  - [-1, 1, C3, [96, False]] # 12: small things
  - [-1, 1, Conv, [96, 3, 2]]
  - [[-1, 9], 1, Concat, [1]]
  - [-1, 1, C3, [160, False]] # 15: middling things
  - [-1, 1, Conv, [160, 3, 2]]
  - [[-1, 5], 1, Concat, [1]]
  - [-1, 1, C3, [256, False]] # 18: large things
  - [[12, 15, 18], 1, Detect, [nc]]
