// Just enough of Unity and UniVRM for examples/unity/PosewireFeed.cs. Arguments: the service, a JSON file with the
// character's skeleton, and "true" for a VRM 1.0's control rig. After the first frame that has a pose, it prints each
// node's local position and rotation.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Web.Script.Serialization;
using N = System.Numerics;

namespace UnityEngine
{
    public class TooltipAttribute : Attribute { public TooltipAttribute(string text) {} }
    public static class Debug { public static void LogWarning(string text) { Console.Error.WriteLine(text); } }
    public static class JsonUtility { public static T FromJson<T>(string json) { return new JavaScriptSerializer().Deserialize<T>(json); } }
    public struct Vector3 { public N.Vector3 v; public Vector3(params float[] p) { v = new N.Vector3(p[0], p[1], p[2]); } }

    public enum HumanBodyBones
    {
        Hips, Spine, Chest, UpperChest, Neck, Head, LeftShoulder, LeftUpperArm, LeftLowerArm, LeftHand, LeftUpperLeg,
        LeftLowerLeg, LeftFoot, LeftToes, LeftThumbProximal, LeftThumbIntermediate, LeftThumbDistal,
        LeftIndexProximal, LeftIndexIntermediate, LeftIndexDistal, LeftMiddleProximal, LeftMiddleIntermediate,
        LeftMiddleDistal, LeftRingProximal, LeftRingIntermediate, LeftRingDistal, LeftLittleProximal,
        LeftLittleIntermediate, LeftLittleDistal, RightShoulder, RightUpperArm, RightLowerArm, RightHand,
        RightUpperLeg, RightLowerLeg, RightFoot, RightToes, RightThumbProximal, RightThumbIntermediate,
        RightThumbDistal, RightIndexProximal, RightIndexIntermediate, RightIndexDistal, RightMiddleProximal,
        RightMiddleIntermediate, RightMiddleDistal, RightRingProximal, RightRingIntermediate, RightRingDistal,
        RightLittleProximal, RightLittleIntermediate, RightLittleDistal
    }

    public struct Quaternion
    {
        public N.Quaternion q;
        public Quaternion(params float[] r) { q = new N.Quaternion(r[0], r[1], r[2], r[3]); }
        public static Quaternion identity = new Quaternion(0, 0, 0, 1);
        public static Quaternion Inverse(Quaternion a) { return new Quaternion { q = N.Quaternion.Inverse(a.q) }; }
        public static Quaternion operator *(Quaternion a, Quaternion b) { return new Quaternion { q = a.q * b.q }; }
    }

    public class Transform
    {
        public static readonly List<Transform> all = new List<Transform>();
        public string name = "";
        public Transform parent;
        public Vector3 localScale, localPosition;
        public Quaternion localRotation = Quaternion.identity;

        public Transform() { all.Add(this); }
        public Transform Find(string child) { return all.Find(each => each.parent == this && each.name == child); }
        public bool IsChildOf(Transform other) { return this == other || parent != null && parent.IsChildOf(other); }
        public Quaternion rotation { get { return parent == null ? localRotation : parent.rotation * localRotation; } }

        public Vector3 position
        {
            get { return parent == null ? localPosition : new Vector3 { v = parent.position.v + N.Vector3.Transform(localPosition.v, parent.rotation.q) }; }
            set { localPosition.v = N.Vector3.Transform(value.v - parent.position.v, Quaternion.Inverse(parent.rotation).q); }
        }
    }

    public class Animator
    {
        public readonly Dictionary<HumanBodyBones, Transform> bones = new Dictionary<HumanBodyBones, Transform>();
        public Transform GetBoneTransform(HumanBodyBones bone) { return bones[bone]; }
    }

    public class MonoBehaviour
    {
        public class RestNode { public string name, unityBone; public int parent; public float[] translation, rotation; }

        public readonly Transform transform = new Transform();
        readonly object animator = new Animator();
        public T GetComponent<T>() { return (T)animator; }
        public T[] GetComponentsInChildren<T>() { return Transform.all.Cast<T>().ToArray(); }

        // Returns UniVRM's step, which follows every script's LateUpdate: "How to transform human pose" in the VRM specification.
        Action AddControlBone(Transform controlRig, Transform raw, HumanBodyBones bone)
        {
            var control = new Transform { name = bone.ToString(), parent = controlRig, position = raw.position };
            GetComponent<Animator>().bones[bone] = control;
            Quaternion local = raw.localRotation, world = raw.rotation;
            return () =>
            {
                raw.localRotation = local * Quaternion.Inverse(world) * control.localRotation * world;
                if (bone == HumanBodyBones.Hips) raw.position = control.position;
            };
        }

        static void Main(string[] args)
        {
            var script = new PosewireFeed { service = args[0] };
            var controlRig = bool.Parse(args[2]) ? new Transform { name = "Runtime Control Rig", parent = script.transform } : null;
            var skeleton = JsonUtility.FromJson<RestNode[]>(System.IO.File.ReadAllText(args[1]));
            var nodes = new List<Transform>();
            foreach (var node in skeleton)
            {
                var parent = node.parent < 0 ? script.transform : nodes[node.parent];
                nodes.Add(new Transform { name = node.name, parent = parent, localPosition = new Vector3(node.translation), localRotation = new Quaternion(node.rotation) });
            }
            var steps = Enumerable.Range(0, nodes.Count).Where(i => controlRig != null && skeleton[i].unityBone != null)
                .Select(i => script.AddControlBone(controlRig, nodes[i], (HumanBodyBones)Enum.Parse(typeof(HumanBodyBones), skeleton[i].unityBone))).ToList();
            script.transform.localPosition = new Vector3(5, 0, 2);
            script.transform.localRotation = new Quaternion(0, 0.6f, 0, 0.8f);

            Action<string> call = name => script.GetType().GetMethod(name, BindingFlags.NonPublic | BindingFlags.Instance).Invoke(script, null);
            Func<IEnumerable<N.Quaternion>> rotations = () => Transform.all.Select(each => each.localRotation.q);
            call("OnEnable");
            for (var rest = rotations().ToArray(); rotations().SequenceEqual(rest); System.Threading.Thread.Sleep(10)) call("LateUpdate");
            steps.ForEach(step => step());
            call("OnDisable");
            var state = from node in nodes let p = node.localPosition.v let r = node.localRotation.q
                        select new { position = new[] { p.X, p.Y, p.Z }, rotation = new[] { r.X, r.Y, r.Z, r.W } };
            Console.WriteLine(new JavaScriptSerializer().Serialize(state));
        }
    }
}
