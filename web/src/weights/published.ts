/** A model file as OpenCV publishes it on Hugging Face. */
export interface Published {
  repository: string;
  name: string;
  bytes: number;
  sha256: string;
}

export const YUNET: Published = {
  repository: "opencv/face_detection_yunet",
  name: "face_detection_yunet_2023mar.onnx",
  bytes: 232_589,
  sha256: "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
};

export const SFACE: Published = {
  repository: "opencv/face_recognition_sface",
  name: "face_recognition_sface_2021dec_int8bq.onnx",
  bytes: 10_667_852,
  sha256: "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
};
